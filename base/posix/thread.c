#include "base/thread.h"

#include "base/error.h"
#include "base/system.h"
#include <signal.h>
#include <time.h>

enum {
    LOCK_TRIES = 200
};

static void *thread_main(void *argument)
{
    gwi_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

gw_status gwi_thread_start(gwi_thread *thread, void (*run)(void *argument), void *argument, gw_error *error)
{
    thread->run = run;
    thread->argument = argument;
    sigset_t blocked, before;
    sigfillset(&blocked);
    // A fault must still reach the game's crash reporter.
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS};
    for (size_t i = 0; i < GWI_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
#ifdef __linux__
    // Mono and IL2CPP stop each thread that has run a hook with one of these, and wait for its answer.
    sigdelset(&blocked, SIGPWR);
    sigdelset(&blocked, SIGXCPU);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigdelset(&blocked, number);
#endif
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(&thread->handle, NULL, thread_main, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure ? GWI_FAIL(error, GW_ERROR_SYSTEM, "cannot start a thread: %s", gwi_os_error(failure).text) : GW_OK;
}

void gwi_thread_join(gwi_thread *thread)
{
    pthread_join(thread->handle, NULL);
}

void gwi_thread_detach(gwi_thread *thread)
{
    pthread_detach(thread->handle);
}

void gwi_mutex_init(gwi_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void gwi_mutex_destroy(gwi_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

// Our locks are held for less time than going to sleep takes, and the wake-up would cost the holder a system call.
void gwi_lock(gwi_mutex *mutex)
{
    for (int tries = 0; tries < LOCK_TRIES; tries++)
        if (pthread_mutex_trylock(mutex) == 0)
            return;
    pthread_mutex_lock(mutex);
}

void gwi_unlock(gwi_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void gwi_condition_init(gwi_condition *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
#ifndef __APPLE__ // which has relative waits instead
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
#endif
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void gwi_condition_destroy(gwi_condition *condition)
{
    pthread_cond_destroy(condition);
}

void gwi_condition_wake_all(gwi_condition *condition)
{
    pthread_cond_broadcast(condition);
}

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / 1000000000), .tv_nsec = (long)(ns % 1000000000)};
}

bool gwi_condition_wait(gwi_condition *condition, gwi_mutex *mutex, uint64_t deadline)
{
    if (deadline == GWI_NEVER)
        return pthread_cond_wait(condition, mutex) == 0;
#ifdef __APPLE__
    uint64_t now = gw_clock_ns();
    struct timespec left = timespec_of(deadline - now);
    return now < deadline && pthread_cond_timedwait_relative_np(condition, mutex, &left) == 0;
#else
    struct timespec until = timespec_of(deadline);
    return pthread_cond_timedwait(condition, mutex, &until) == 0;
#endif
}
