// Functions that are called and left in every way. It prints what they compute.
#include <ccprof.h>

#include <csetjmp>
#include <cstdarg>
#include <cstdio>
#include <immintrin.h>
#include <pthread.h>
#include <thread>

#define PLAIN __attribute__((noinline, noclone))

static volatile long sink;
static std::jmp_buf landing;

namespace probed {
struct Large {
    long words[300];
};
struct Guard {
    PLAIN ~Guard() {
        sink = sink + 1;
    }
};

PLAIN long by_value(Large large, long a, long b, long c, long d, long e, long f, long g, double x) {
    return large.words[0] + large.words[299] + a + b + c + d + e + f + g + long(x);
}

PLAIN double variadic(int count, ...) {
    va_list arguments;
    va_start(arguments, count);
    double sum = 0;
    while (count--)
        sum += va_arg(arguments, double);
    va_end(arguments);
    return sum;
}

PLAIN long double extended(long double x) {
    return x * x;
}

PLAIN __attribute__((target("avx"))) __m256d wide(__m256d x) {
    sink = sink + 1;
    return x * x;
}

PLAIN long recursive(int depth) {
    sink = sink + 1;
    long inner = depth ? recursive(depth - 1) : 0;
    return inner + sink % 2 + 1;
}

PLAIN void thrower(int value) {
    Guard guard;
    throw value;
}

PLAIN void tail_caller(int value) {
    sink = sink + 1;
    thrower(value);
}

PLAIN int catcher(int value) {
    try {
        tail_caller(value);
    } catch (int caught) {
        return caught;
    }
    return -1;
}

PLAIN void jumper(int depth) {
    if (sink >= 0 && depth == 0)
        std::longjmp(landing, 1);
    if (depth > 0)
        jumper(depth - 1);
    sink = sink + 1;
}

PLAIN void *leaver(void *) {
    Guard guard;
    pthread_exit(nullptr);
}

PLAIN void spinner() {
    for (long i = 0; i < 20000000; i++)
        sink = sink + 1;
}

PLAIN void outer() {
    spinner();
    sink = sink + 1;
}

PLAIN void unused() {
    std::puts("never");
    sink = sink + 1;
}

// Its callers know that it leaves most registers alone.
static PLAIN long leaf(long x) {
    return x * sink + 3;
}

PLAIN void tiny() {
    asm("");
}
} // namespace probed

static PLAIN long across_leaf(long a, long b, long c, double d) {
    long first = probed::leaf(a);
    return first + probed::leaf(b) + a * b * c + long(d * d) + c;
}

static __attribute__((target("avx"))) double through_wide() {
    return probed::wide(_mm256_set_pd(5, 4, 3, 2))[3];
}

int main() {
    ccprof_begin("work", nullptr);
    probed::Large large = {{7}};
    large.words[299] = 11;
    std::printf("%ld\n", probed::by_value(large, 1, 2, 3, 4, 5, 6, 7, 8.0));
    std::printf("%g\n", probed::variadic(11, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11.));
    std::printf("%Lg %g\n", probed::extended(sink + 3), through_wide());
    std::printf("%ld\n", across_leaf(sink + 2, sink + 3, sink + 4, double(sink) + 5));
    std::printf("%ld\n", probed::recursive(20000));
    for (volatile int round = 0; round < 100; round = round + 1) {
        if (!setjmp(landing))
            probed::jumper(4);
        sink = sink + probed::catcher(round);
    }
    pthread_t thread;
    pthread_create(&thread, nullptr, probed::leaver, nullptr);
    pthread_join(thread, nullptr);
    std::thread([] { probed::catcher(1); }).join();
    probed::outer();
    probed::tiny();
    std::printf("%ld\n", sink);
    ccprof_end("work", nullptr);
}
