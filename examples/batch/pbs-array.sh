#!/bin/bash
# Profiles each member of a PBS job array on its own input, into results/INDEX.
#     qsub -J 1-8 -v PROGRAM=./app pbs-array.sh      (PBS Professional)
#     qsub -t 1-8 -v PROGRAM=./app pbs-array.sh      (Torque; also change select= to nodes=1:ppn=16)
# Afterwards, `rankprof list results/*` shows them side by side.
#PBS -N profile
#PBS -l select=1:ncpus=16:mpiprocs=16
#PBS -l walltime=01:00:00
#PBS -j oe

cd "$PBS_O_WORKDIR" || exit
index=${PBS_ARRAY_INDEX:-$PBS_ARRAYID}
ranks=$(wc -l <"$PBS_NODEFILE")

# Stopping the program shortly before the walltime leaves time for the report.
timeout --foreground "${TIME_LIMIT:-55m}" mpiexec -n "$ranks" -machinefile "$PBS_NODEFILE" \
    "$(command -v rankprof)" run -o "results/$index" --label "input $index" \
    -- "${PROGRAM:-./app}" "input.$index"
status=$?

rankprof merge "results/$index"
rankprof report "results/$index"
[ $status = 0 ] || rankprof status "results/$index"
exit $status
