/* Writes the rank files of an imagined stencil code through the real writer.
 *
 *     generate_ranks DIRECTORY RANKS [PATHS [BINARY]]
 *
 * Ranks form a three-dimensional grid and talk to their neighbours. All values are noisy, and every
 * ODD_RANK_STEP-th rank computes for twice as long. The call paths run through real functions of
 * BINARY, by default this program. Call path p is called STEPS * (1 + p % 4) times on each rank. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/encoder.h"
#include "format/rank_file.h"
#include "profile/symbols/binary.h"

enum {
    STEPS = 1000,
    ODD_RANK_STEP = 997,
    RANKS_PER_HOST = 64,
    HALO_PATHS = 8, /* the first paths exchange with the neighbours */
    SAMPLED_PATHS = 290,
    LIBRARIES = 12,
    TIMELINE_LENGTH = 32,
    TICKS_PER_NANOSECOND = 2,
};

struct program {
    char *path;
    char build_id[129];
    ARRAY(uint64_t) addresses;
};

struct rank {
    const struct program *program;
    struct encoder *encoder;
    uint64_t rank;
    uint64_t size;
    uint64_t paths;
    uint64_t random;
    uint64_t mpi_time;
    uint64_t work_time;
    ARRAY(uint64_t) callers; /* frames that others can hang on */
};

static uint64_t next_random(uint64_t *state)
{
    uint64_t value = *state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

/* Within a tenth of the value. */
static uint64_t noisy(struct rank *rank, uint64_t value)
{
    return value - value / 10 + next_random(&rank->random) % (value / 5 + 1);
}

static uint64_t text(struct rank *rank, const char *value)
{
    return encoder_text(rank->encoder, value);
}

static bool read_program(struct program *program, const char *path)
{
    elf_version(EV_CURRENT);
    program->path = realpath(path, NULL);
    int descriptor = open(path, O_RDONLY);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const unsigned char *id;
    ssize_t id_length = elf ? dwelf_elf_gnu_build_id(elf, (const void **)&id) : 0;
    for (ssize_t i = 0; i < id_length && i < 64; i++)
        snprintf(program->build_id + 2 * i, 3, "%02x", id[i]);
    Elf_Scn *table = find_section(elf, find_section(elf, ".symtab") ? ".symtab" : ".dynsym");
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++)
        for (uint64_t at = 8; GELF_ST_TYPE(symbol.st_info) == STT_FUNC && at < symbol.st_size;
             at += 24)
            *ARRAY_APPEND(&program->addresses) = symbol.st_value + at;
    elf_end(elf);
    close(descriptor);
    return program->addresses.count || report_error("%s has no functions", path);
}

/* The same on every rank. */
static uint64_t add_frame(struct rank *rank, uint64_t parent, uint64_t seed)
{
    const struct program *program = rank->program;
    uint64_t offset = program->addresses.items[next_random(&seed) % program->addresses.count];
    return ENCODE_ROW(rank->encoder, frames, parent, FRAME_ADDRESS, 1, offset, 0);
}

static void add_modules(struct rank *rank)
{
    ENCODE_ROW(rank->encoder, modules, text(rank, rank->program->path),
               text(rank, rank->program->build_id));
    for (uint64_t library = 0, seed = 1; library < LIBRARIES; library++) {
        char path[64];
        char build_id[41];
        snprintf(path, sizeof path, "/opt/software/lib/libnumerics%d.so", (int)library);
        snprintf(build_id, sizeof build_id, "%040llx", (unsigned long long)next_random(&seed));
        ENCODE_ROW(rank->encoder, modules, text(rank, path), text(rank, build_id));
    }
}

static void add_peers(struct rank *rank, uint64_t call, bool sends, uint64_t calls, uint64_t bytes,
                      uint64_t time)
{
    int64_t side = (int64_t)ceil(cbrt((double)rank->size) - 1e-9);
    int64_t place[] = {(int64_t)rank->rank % side, (int64_t)rank->rank / side % side,
                       (int64_t)rank->rank / side / side};
    for (int neighbour = 0; neighbour < 27; neighbour++) {
        int64_t x = place[0] + neighbour % 3 - 1;
        int64_t y = place[1] + neighbour / 3 % 3 - 1;
        int64_t z = place[2] + neighbour / 9 - 1;
        uint64_t peer = (uint64_t)((z * side + y) * side + x);
        if (x >= 0 && x < side && y >= 0 && y < side && z >= 0 && peer < rank->size &&
            peer != rank->rank)
            ENCODE_ROW(rank->encoder, peers, .call = call,
                       .direction = sends ? PEER_SENT : PEER_AWAITED_SENDER, .rank = peer,
                       .messages = calls / 26, .bytes = sends ? calls / 26 * bytes : 0,
                       .time = noisy(rank, time / 26));
    }
}

static void add_call(struct rank *rank, uint64_t path, uint64_t world)
{
    static const char *const functions[] = {"MPI_Isend",  "MPI_Waitall",  "MPI_Allreduce",
                                            "MPI_Irecv",  "MPI_Bcast",    "MPI_Barrier",
                                            "MPI_Reduce", "MPI_Allgather"};
    const char *function = functions[path < HALO_PATHS ? path % 2 : path % COUNT_OF(functions)];
    bool is_odd = rank->rank % ODD_RANK_STEP == ODD_RANK_STEP / 2;
    bool has_data = strcmp(function, "MPI_Waitall") != 0 && strcmp(function, "MPI_Barrier") != 0;
    uint64_t calls = STEPS * (1 + path % 4);
    uint64_t bin = 4 + path % 11;
    uint64_t bytes = has_data ? UINT64_C(1) << (bin - 1) : 0;
    uint64_t usual_gap = UINT64_C(8000000000) / (path + 4);
    uint64_t gap = noisy(rank, is_odd ? 2 * usual_gap : usual_gap);
    uint64_t time = noisy(rank, is_odd ? usual_gap / 20 : usual_gap / 3);
    uint64_t shortest = noisy(rank, usual_gap / 40 / calls + 1);
    uint64_t frame =
        add_frame(rank, rank->callers.items[path * 7 % rank->callers.count], path << 2 | 1);
    uint64_t call =
        ENCODE_ROW(rank->encoder, calls, .frame = frame, .function = text(rank, function),
                   .communicator = world, .calls = calls, .time = time, .min_time = shortest,
                   .max_time = noisy(rank, time / calls * 9 + 1), .gap = gap,
                   .min_gap = noisy(rank, gap / calls / 2),
                   .bytes_sent = strcmp(function, "MPI_Irecv") ? calls * bytes : 0,
                   .bytes_received = strcmp(function, "MPI_Isend") ? calls * bytes : 0);
    if (has_data)
        ENCODE_ROW(rank->encoder, sizes, .call = call, .bin = bin, .calls = calls, .time = time,
                   .min_time = shortest);
    if (path < HALO_PATHS / 2)
        add_peers(rank, call, has_data, calls, bytes, time);
    if (path < SAMPLED_PATHS || rank->paths > 10 * SAMPLED_PATHS) {
        uint64_t leaf =
            add_frame(rank, rank->callers.items[path * 5 % rank->callers.count], path << 2 | 2);
        uint64_t samples = gap / TICKS_PER_NANOSECOND / 10000000 + next_random(&rank->random) % 2;
        if (samples)
            ENCODE_ROW(rank->encoder, samples, .frame = leaf, .activity = ACTIVITY_WORK,
                       .samples = samples, .cpu_time = gap / TICKS_PER_NANOSECOND);
    }
    rank->mpi_time += time;
    rank->work_time += gap;
}

static void add_process(struct rank *rank)
{
    static const char *const attributes[][3] = {
        {"system", "kernel", "Linux 5.14.0-362.el9.x86_64"},
        {"mpi", "version", "Open MPI v4.1.4"},
        {"environment", "LOADEDMODULES", "gcc/12.2.0:openmpi/4.1.4:hdf5/1.14.0:numerics/3.2"},
        {"environment", "OMP_NUM_THREADS", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        ENCODE_ROW(rank->encoder, attributes, text(rank, attributes[i][0]),
                   text(rank, attributes[i][1]), text(rank, attributes[i][2]));
    uint64_t busy = rank->mpi_time + rank->work_time;
    uint64_t init = noisy(rank, 2000000000);
    ENCODE_ROW(rank->encoder, threads, .kind = THREAD_MAIN, .instances = 1, .lifetime = busy,
               .mpi_time = rank->mpi_time);
    ENCODE_ROW(rank->encoder, counters, .event = text(rank, "PAPI_TOT_CYC"),
               .total = noisy(rank, busy));
    ENCODE_ROW(rank->encoder, counters, .event = text(rank, "PAPI_TOT_INS"),
               .total = noisy(rank, busy * 2));
    for (uint64_t bin = 0; bin < TIMELINE_LENGTH; bin++)
        ENCODE_ROW(rank->encoder, timeline, .bin = bin, .began = bin * (busy / TIMELINE_LENGTH),
                   .duration = busy / TIMELINE_LENGTH,
                   .mpi_time = noisy(rank, rank->mpi_time / TIMELINE_LENGTH),
                   .calls = noisy(rank, 20000), .bytes_sent = noisy(rank, 1 << 24),
                   .bytes_received = noisy(rank, 1 << 24), .memory = noisy(rank, 1 << 30));

    char host[32];
    char cpus[8];
    snprintf(host, sizeof host, "node%05d", (int)(rank->rank / RANKS_PER_HOST));
    snprintf(cpus, sizeof cpus, "%d", (int)(rank->rank % RANKS_PER_HOST));
    struct process_row process;
    memset(&process, 0xff, sizeof process);
    process.launch = text(rank, "generated");
    process.world = process.paused = process.concurrent_calls = process.init_began = 0;
    process.rank = rank->rank;
    process.size = rank->size;
    process.state = PROCESS_FINISHED;
    process.ticks_per_second = TICKS_PER_NANOSECOND * UINT64_C(1000000000);
    process.started_at = noisy(rank, 100000000) + UINT64_C(1700000000000000000);
    process.init_ended = init;
    process.finalize_began = init + busy;
    process.saved = process.finalize_ended = init + busy + noisy(rank, 50000000);
    process.host = text(rank, host);
    process.pid = noisy(rank, 100000);
    process.cpus = text(rank, cpus);
    process.program = text(rank, "stencil");
    process.command = text(rank, "./stencil --steps 1000");
    process.peak_memory = noisy(rank, 1 << 30);
    process.user_time = busy / TICKS_PER_NANOSECOND;
    process.system_time = noisy(rank, 300000000);
    encoder_row(rank->encoder, TABLE_process, &process);
}

static bool write_rank(struct rank *rank, const char *top)
{
    add_modules(rank);
    *ARRAY_APPEND(&rank->callers) = add_frame(rank, 0, 0);
    for (uint64_t caller = 1; caller <= rank->paths / 3; caller++) {
        uint64_t frame = add_frame(rank, rank->callers.items[(caller - 1) / 2], caller << 2);
        *ARRAY_APPEND(&rank->callers) = frame;
    }
    uint64_t world = ENCODE_ROW(rank->encoder, communicators, .identity = 1,
                                .name = text(rank, "MPI_COMM_WORLD"), .size = rank->size,
                                .constructor = text(rank, "MPI_Init"));
    for (uint64_t path = 0; path < rank->paths; path++)
        add_call(rank, path, world);
    add_process(rank);
    free(rank->callers.items);
    const struct byte_buffer *snapshot = must_have((void *)encoder_finish(rank->encoder));

    char *directory = rank->size > RANKS_PER_DIRECTORY
                          ? format_text("%s/ranks-%d", top, (int)(rank->rank / RANKS_PER_DIRECTORY))
                          : copy_text(top);
    if (rank->rank % RANKS_PER_DIRECTORY == 0)
        mkdir(directory, 0777);
    char *path = format_text("%s/rank-%d.generated.0" RANK_FILE_SUFFIX, directory, (int)rank->rank);
    struct rank_file file = {.descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666)};
    int error = file.descriptor < 0
                    ? errno
                    : rank_file_write(&file, snapshot->bytes, snapshot->length, true);
    if (error)
        report_note("cannot write %s: %s", path, strerror(error));
    if (file.descriptor >= 0)
        close(file.descriptor);
    free(path);
    free(directory);
    return !error;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        report_note("usage: generate_ranks DIRECTORY RANKS [PATHS [BINARY]]");
        return 2;
    }
    static struct program program;
    static struct encoder encoder;
    bool written = read_program(&program, argc > 4 ? argv[4] : "/proc/self/exe");
    uint64_t size = strtoull(argv[2], NULL, 10);
    uint64_t paths = argc > 3 ? strtoull(argv[3], NULL, 10) : 300;
    mkdir(argv[1], 0777);
    for (uint64_t rank = 0; written && rank < size; rank++)
        written = write_rank(
            &(struct rank){&program, &encoder, rank, size, paths, .random = rank << 32}, argv[1]);
    return !written;
}
