/* The library must load on any glibc from 2.17 on, wherever it was built, and on another C library
 * must do nothing. So its imports have no versions, and these, which some lack or keep in libdl and
 * libpthread, may be NULL. libc.h says which are there. */
#ifndef CCPROF_WEAK_IMPORTS_H
#define CCPROF_WEAK_IMPORTS_H

/* No file declares them all, which clang would warn of. */
#pragma GCC system_header

#pragma weak __libc_single_threaded
#pragma weak __libc_stack_end
#pragma weak _dl_find_object

#pragma weak dlclose
#pragma weak dlerror
#pragma weak dlopen
#pragma weak dlsym

#pragma weak pthread_attr_getstack
#pragma weak pthread_attr_getstacksize
#pragma weak pthread_getattr_np
#pragma weak pthread_key_create
#pragma weak pthread_once
#pragma weak pthread_setspecific

#pragma weak __register_atfork
#pragma weak clock_gettime
#pragma weak getauxval
#pragma weak gnu_get_libc_version
#pragma weak on_exit

#endif
