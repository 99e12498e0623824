/* How C++ and Rust return a result of more than two words: in memory, whose address comes before
 * the arguments on x86-64, and in a register of its own on aarch64. */
#ifndef CCPROF_ABI_H
#define CCPROF_ABI_H

#ifdef __aarch64__
#define ABI_RESULT_ARGUMENTS 0
#else
#define ABI_RESULT_ARGUMENTS 1
#endif

/* A short std::string points into itself, so it must be built in place, and C cannot ask for that.
 */
void abi_call_for_result(void *result, const void *argument, void (*function)(void));

#endif
