// A comment with a number gives its line's count.
static volatile int sink;

struct Guard {
    ~Guard() {
        sink = 1; // 6
    }
};

template <class T> T twice(T value) { // 3
    return value + value;             // 3
}

static void throw_if_even(int n) { // 6
    Guard guard;
    if (n % 2 == 0) // 6
        throw n;    // 3
    sink = 2;       // 3
}

int main() {
    for (int i = 0; i < 6; i++) { // 7
        try {
            throw_if_even(i); // 6
            sink = 3;         // 3
        } catch (int) {
            sink = 4; // 3
        }
    }
    auto add = [](int n) {
        sink = n; // 2
    };
    add(twice(1));                // 1
    add(twice(2) + twice(0.5f));  // 1
}
