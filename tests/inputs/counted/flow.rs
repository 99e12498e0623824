// A comment with a number gives its line's count.
fn black_box<T: Copy>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&value) }
}

fn classify(n: u32) -> Option<u32> {
    match n % 3 { // 9
        0 => None, // 3
        1 => Some(black_box(n)), // 3
        _ => Some(black_box(0)), // 3
    }
}

fn add_one(n: u32) -> Option<u32> {
    let value = classify(n)?; // 9
    Some(black_box(value) + 1) // 6
}

fn fail_if_odd(n: u32) {
    if n % 2 == 1 { // 4
        std::panic::resume_unwind(Box::new(n)); // 2
    }
    black_box(n + 1); // 2
}

fn main() {
    let mut n = black_box(0);
    while n < 9 { // 10
        black_box(add_one(n)); // 9
        n += 1; // 9
    }
    while n < 13 { // 5
        let _ = std::panic::catch_unwind(|| fail_if_odd(n));
        n += 1; // 4
    }
    if black_box(n) > 0 {
        std::process::exit(n as i32 - 13); // 1
    }
    black_box(n + 1); // 0
}
