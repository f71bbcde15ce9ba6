// Computes through exceptions, longjmp, faults and coroutines while a timer interrupts it, and
// prints a hash of the results. It fails if a handler sees anything but the program's own code. The
// argument is the number of rounds.
#include <array>
#include <cinttypes>
#include <cmath>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "digest.h"

#include "../jumps.h"

// NOLINTBEGIN(cert-err52-cpp): longjmp is the subject.
namespace
{

constexpr size_t page_size = 4096;
uint64_t hash = 1;
std::jmp_buf landing;
sigjmp_buf signal_landing;
char *guarded_page;
std::array<void *volatile, 4096> interrupted;
volatile size_t interruptions;
volatile bool impatient;

void note(double value)
{
    hash = digest(hash, &value, sizeof value);
}

void work()
{
    static std::array<double, 512> values;
    double sum = static_cast<double>(hash % 1000);
    for (int pass = 0; pass < 4; pass++)
        for (double &value : values)
            sum += value = std::sin(value + sum);
    note(sum);
}

struct Noted {
    int depth;
    ~Noted()
    {
        note(depth);
    }
};

[[gnu::noinline]] void descend(int depth, void (*bottom)())
{
    Noted noted{depth};
    if (depth > 0)
        descend(depth - 1, bottom);
    else
        bottom();
}

void throw_and_catch()
{
    try {
        descend(static_cast<int>(hash % 7), [] {
            std::map<std::string, std::unique_ptr<uint64_t>> names;
            for (uint64_t i = 0; i < 100; i++)
                names[std::to_string(hash * i)] = std::make_unique<uint64_t>(i);
            throw std::runtime_error(names.rbegin()->first);
        });
    } catch (const std::exception &error) {
        note(std::stod(error.what()));
    }
}

[[gnu::noinline]] void jump_back()
{
    work();
    std::longjmp(landing, 1);
}

void jump()
{
    if (setjmp(landing) == 0)
        jump_back();
}

void *address_in(void *context)
{
    return reinterpret_cast<void *>(static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP]);
}

void note_offset(void *address)
{
    note(static_cast<double>(static_cast<char *>(address) - reinterpret_cast<char *>(work)));
}

void on_fault(int, siginfo_t *details, void *context)
{
    note_offset(address_in(context));
    note(static_cast<double>(static_cast<char *>(details->si_addr) - guarded_page));
    mprotect(guarded_page, page_size, PROT_READ | PROT_WRITE);
}

void fault_and_retry()
{
    volatile char *place = guarded_page + hash % page_size;
    *place = static_cast<char>(*place + 1);
    note(*place);
    mprotect(guarded_page, page_size, PROT_NONE);
}

void on_division(int, siginfo_t *details, void *context)
{
    note_offset(address_in(context));
    note_offset(details->si_addr);
    before_jump();
    siglongjmp(signal_landing, 1);
}

void fault_and_jump()
{
    static volatile uint64_t zero;
    if (sigsetjmp(signal_landing, 1) == 0)
        hash /= zero; // NOLINT(clang-analyzer-core.DivideZero): the fault is the subject
}

void switch_stacks()
{
    static std::array<char, 65536> stack;
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = {stack.data(), 0, stack.size()};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, work, 0);
    swapcontext(&caller, &coroutine);
}

void on_timer(int, siginfo_t *, void *context)
{
    interrupted[interruptions++ % interrupted.size()] = address_in(context);
    if (impatient) {
        impatient = false;
        before_jump();
        siglongjmp(signal_landing, 1);
    }
}

void give_up_reading()
{
    static std::array<int, 2> ends;
    char byte = 0;
    if (!ends[0] && pipe(ends.data()) != 0)
        std::abort();
    if (sigsetjmp(signal_landing, 1) == 0) {
        impatient = true;
        note(static_cast<double>(read(ends[0], &byte, 1)));
    }
}

void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(number, &action, nullptr);
}

} // namespace
// NOLINTEND(cert-err52-cpp)

int main(int, char **arguments)
{
    guarded_page = static_cast<char *>(
        mmap(nullptr, page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    handle(SIGSEGV, on_fault);
    handle(SIGFPE, on_division);
    handle(SIGALRM, on_timer);
    itimerval timer = {{0, 300}, {0, 300}};
    setitimer(ITIMER_REAL, &timer, nullptr);
    // Each of these ends a burst.
    const std::array<void (*)(), 4> rare = {fault_and_retry, fault_and_jump, switch_stacks,
                                            give_up_reading};
    for (long round = std::strtol(arguments[1], nullptr, 10); round > 0; round--) {
        throw_and_catch();
        jump();
        if (round % 100 == 0)
            rare[round / 100 % rare.size()]();
    }
    timer = {};
    setitimer(ITIMER_REAL, &timer, nullptr);
    Dl_info module;
    for (void *address : interrupted)
        if (address && !dladdr(address, &module))
            return 3;
    std::printf("%016" PRIx64 "\n", hash);
    return interruptions == 0;
}
