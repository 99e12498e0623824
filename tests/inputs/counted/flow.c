/* A comment with a number gives its line's count. */
#include <setjmp.h>
#include <stdlib.h>

static jmp_buf back;
static volatile int sink;

static void jump_if_odd(int n) { // 4
    if (n % 2)                   // 4
        longjmp(back, 1);        // 2
    sink++;                      // 2
}

static int classify(int n) { // 10
    switch (n % 4) {         // 10
    case 0:
        sink++; // 3
        __attribute__((fallthrough));
    case 1:
        return 1; // 6
    case 2:
        sink--;
        break; // 2
    default:
        goto out; // 2
    }
    sink++; // 2
out:
    return 0; // 4
}

// NOLINTNEXTLINE(misc-no-recursion): it tests a tail call
static int count_down(int n) {                          // 6
    if (n == 0)                                         // 6
        return 0;                                       // 1
    __attribute__((musttail)) return count_down(n - 1); // 5
}

__attribute__((const)) static int square(int n) { // 2
    return n * n;                                 // 2
}

void never(void) { // 0
    sink++;        // 0
}

static void leave(void) {
    exit(0); // 1
}

int main(void) {                   // 1
    for (int i = 0; i < 10; i++) { // 11
        if (classify(i))           // 10
            continue;              // 6
        sink++;                    // 4
    }
    for (volatile int i = 0; i < 4; i++) { // 5
        if (setjmp(back) == 0) {           // 6
            jump_if_odd(i);                // 4
            sink++;                        // 2
        }
    }
    int left = 3;
    do
        sink++;                   // 3
    while (--left);               // 3
    sink = square(3) + square(3); // 1
    count_down(5);                // 1
    leave();                      // 1
    return sink;                  // 0
}
