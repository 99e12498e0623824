// Opens every kind of scope that clang has, in about a second.
#include "crossing.h"

#include <array>
#include <tuple>
#include <vector>

template <int N> struct Fibonacci {
    static constexpr long value = Fibonacci<N - 1>::value + Fibonacci<N - 2>::value;
};
template <> struct Fibonacci<1> {
    static constexpr long value = 1;
};
template <> struct Fibonacci<0> {
    static constexpr long value = 0;
};

template <class T>
concept Small = sizeof(T) <= 8;
template <Small T> T twice(T value) {
    return value + value;
}

constexpr int triangle(int n) {
    int sum = 0;
    for (int i = 1; i <= n; i++)
        sum += i;
    return sum;
}
static_assert(triangle(100) == 5050);
constexpr int large_triangle = triangle(2000);
const double ratio = 1.5;
struct Bits {
    unsigned low : 3;
};
int counter;

extern "C" int is_odd(unsigned n);
extern "C" __attribute__((noinline)) int is_even(unsigned n) {
    return n == 0 ? counter++ : is_odd(n - 1) * 3;
}
extern "C" __attribute__((noinline)) int is_odd(unsigned n) {
    return n == 0 ? counter-- : is_even(n - 1) * 5;
}

// A pass deletes this loop, and so invalidates its own unit.
extern "C" int dead_loop(int n) {
    for (int i = 0; i < n; i++) {
    }
    return n;
}

// Most passes skip this function.
extern "C" __attribute__((optnone, noinline)) int left_alone(int n) {
    return n * 2;
}

extern "C" long sum_all(const std::vector<long> &values) {
    decltype(values.size()) count = 0;
    long sum = Fibonacci<30>::value + large_triangle + from_header(1);
    for (auto value : values)
        sum += twice(value) + count++;
    auto [first, second] = std::tuple(std::array<int, 2>{1, 2}, Bits{1});
    return sum * ratio + first[1] + second.low;
}
