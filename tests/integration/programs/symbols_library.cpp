// A library with the kinds of C++ function whose names need care.
#define OMPI_SKIP_MPICXX
#include <mpi.h>

static volatile int after_call;

namespace mesh
{
template <typename Cell> struct Grid {
    __attribute__((noinline)) void share(Cell value)
    {
        MPI_Bcast(&value, sizeof value, MPI_BYTE, 0, MPI_COMM_WORLD); // in the template
        after_call = after_call + 1;
    }
};

namespace
{
inline __attribute__((always_inline)) void local_step()
{
    Grid<double>().share(1.0);
    after_call = after_call + 1;
}
} // namespace
} // namespace mesh

extern "C" void library_step()
{
    auto step = []() __attribute__((noinline))
    {
        mesh::local_step();
    };
    step();
    after_call = after_call + 1;
}
