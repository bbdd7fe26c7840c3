#ifndef GAMEWIRE_BASE_POSIX_THREAD_TYPES_H
#define GAMEWIRE_BASE_POSIX_THREAD_TYPES_H

#include <pthread.h>

typedef pthread_t gwi_thread_handle;
typedef pthread_mutex_t gwi_mutex;
typedef pthread_cond_t gwi_condition;

#define GWI_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER

#endif
