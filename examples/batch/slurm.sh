#!/bin/bash
# Profiles a program under Slurm, and puts the report into the job's output.
#     PROGRAM=./heat sbatch slurm.sh
#SBATCH --job-name=profile
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=16
#SBATCH --time=01:00:00

# module load openmpi rankprof
result=result-$SLURM_JOB_ID

# The step's own limit, in minutes, leaves time for the report. Where srun does not start MPI by
# default, add --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH.
srun --time="${TIME_LIMIT:-55}" rankprof run -o "$result" -- "${PROGRAM:-./app}"
status=$?

# Merging now reads the symbols, so the result stays whole when the program is rebuilt.
rankprof merge "$result"
rankprof report "$result"
[ $status = 0 ] || rankprof status "$result"
exit $status
