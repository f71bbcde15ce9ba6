// Does one thing that is known to hang or crash samplers, on three threads, while a fourth sends
// them samples far more often than any timer can. Arguments: the hazard, seconds, a plug-in.
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <map>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

#include "burn.h"

namespace
{

const char *plugin_path;

void require(bool holds)
{
    if (!holds)
        std::abort();
}

void load_and_unload()
{
    void *plugin = dlopen(plugin_path, RTLD_NOW);
    require(plugin != nullptr);
    auto work = reinterpret_cast<long (*)(long)>(dlsym(plugin, "plugin_work"));
    require(work(20000) == 20000 && dlclose(plugin) == 0);
}

void look_up()
{
    require(dlsym(RTLD_DEFAULT, "strlen") != nullptr && dlsym(RTLD_DEFAULT, "absent") == nullptr);
}

void iterate()
{
    dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
}

void allocate()
{
    std::vector<std::string> texts;
    for (size_t size = 1; size < 400000; size *= 3)
        texts.emplace_back(size, 'x');
}

struct Counted {
    int &count;
    ~Counted()
    {
        count++;
    }
};

NOT_INLINED void descend_and_throw(int depth, int &unwound)
{
    Counted counted{unwound};
    if (depth == 0)
        throw std::runtime_error("bottom");
    if (depth > 0)
        descend_and_throw(depth - 1, unwound);
}

void throw_and_catch()
{
    int unwound = 0;
    try {
        descend_and_throw(9, unwound);
    } catch (const std::runtime_error &) {
        require(unwound == 10);
    }
}

// A cancellation that struck anywhere but at the thread's own test would end the program, because
// it cannot leave a noexcept function.
NOT_INLINED void spin_uncancellably() noexcept
{
    for (int round = 0; round < 4; round++) {
        SPIN(10000)
        pthread_kill(pthread_self(), SIGURG);
    }
}

void *run_until_cancelled(void *unwound)
{
    [[maybe_unused]] Counted counted{*static_cast<int *>(unwound)};
    for (;;) {
        spin_uncancellably();
        pthread_testcancel();
    }
}

void cancel()
{
    int unwound = 0;
    pthread_t thread;
    void *result = nullptr;
    require(pthread_create(&thread, nullptr, run_until_cancelled, &unwound) == 0);
    SPIN(30000)
    require(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    require(result == PTHREAD_CANCELED && unwound == 1);
}

void fork_and_wait()
{
    pid_t child = fork();
    if (child == 0) {
        SPIN(20000)
        _exit(7);
    }
    int status = 0;
    require(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
}

void switch_stacks()
{
    std::vector<char> stack(65536, '\x55');
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = {stack.data(), 0, stack.size()};
    coroutine.uc_link = &caller;
    makecontext(
        &coroutine, [] { SPIN(20000) }, 0);
    swapcontext(&caller, &coroutine);
}

} // namespace

int main(int argc, char **argv)
try {
    const std::map<std::string, void (*)()> hazards = {
        {"dlopen", load_and_unload}, {"dlsym", look_up},           {"dl_iterate_phdr", iterate},
        {"malloc", allocate},        {"throw", throw_and_catch},   {"cancel", cancel},
        {"fork", fork_and_wait},     {"coroutine", switch_stacks},
    };
    require(argc == 4);
    auto hazard = hazards.at(argv[1]);
    double end = seconds_on(CLOCK_MONOTONIC) + std::strtod(argv[2], nullptr);
    plugin_path = argv[3];
    std::atomic<bool> done{false};
    std::vector<std::thread> threads(3);
    for (auto &thread : threads)
        thread = std::thread([&] {
            while (!done)
                hazard();
        });
    while (seconds_on(CLOCK_MONOTONIC) < end) {
        for (auto &thread : threads)
            pthread_kill(thread.native_handle(), SIGURG);
        usleep(20);
    }
    done = true;
    for (auto &thread : threads)
        thread.join();
    return 0;
} catch (...) {
    return 1;
}
