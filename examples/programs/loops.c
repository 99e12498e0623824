/* Branches, calls and tight loops: a sieve, a quicksort and the lengths of Collatz sequences. */
#include <stdio.h>

#define SIZE 3000000

static char composite[SIZE];
static unsigned numbers[SIZE];

// NOLINTNEXTLINE(misc-no-recursion): calls are what it measures
static void sort(unsigned *items, int last) {
    int low = 0;
    int high = last;
    for (unsigned pivot = items[last / 2]; low <= high;) {
        while (items[low] < pivot)
            low++;
        while (items[high] > pivot)
            high--;
        if (low <= high) {
            unsigned item = items[low];
            items[low++] = items[high];
            items[high--] = item;
        }
    }
    if (high > 0)
        sort(items, high);
    if (low < last)
        sort(items + low, last - low);
}

static int steps_to_one(unsigned long number) {
    int steps = 0;
    for (; number != 1; steps++)
        number = number % 2 ? 3 * number + 1 : number / 2;
    return steps;
}

int main(void) {
    long sum = 0;
    for (int i = 2; i < SIZE; i++) {
        for (int multiple = 2 * i; !composite[i] && multiple < SIZE; multiple += i)
            composite[multiple] = 1;
        numbers[i] = numbers[i - 1] * 1664525 + 1013904223;
        sum += composite[i] ? 0 : steps_to_one((unsigned long)i);
    }
    sort(numbers, SIZE - 1);
    printf("%ld %u\n", sum, numbers[SIZE / 2]);
    return 0;
}
