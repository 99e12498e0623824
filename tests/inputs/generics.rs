//! A generic function with many instances, an item that is slow to check, and a large function.

use std::fmt::Debug;

#[inline(never)]
fn spread<T: Debug + Default + PartialEq + Clone>(count: usize) -> String {
    let mut items = vec![T::default(); count];
    items.dedup();
    items.iter().map(|item| format!("{:?}", item)).collect()
}

macro_rules! instances {
    ($count:expr, $($size:literal)*) => { [$(spread::<[u8; $size]>($count)),*] };
}

macro_rules! often {
    ($($step:tt)*) => { $($step)* $($step)* $($step)* $($step)* $($step)* $($step)* };
}

mod table {
    pub fn laborious(seed: u64) -> u64 {
        let mut value = seed;
        often! { often! { often! { often! { value = (value ^ (value >> 7)).wrapping_mul(3) + 1 * 2; } } } }
        value
    }
}

fn main() {
    let count = std::env::args().count();
    let texts = instances!(count, 1 2 3 4 5 6 7 8 9 10 11 12);
    println!("{} {}", texts.concat().len(), table::laborious(count as u64));
}
