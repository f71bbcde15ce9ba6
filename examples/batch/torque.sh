#!/bin/bash
# Profiles a program under Torque, and puts the report into the job's output.
#     qsub -v PROGRAM=./heat torque.sh
#PBS -N profile
#PBS -l nodes=2:ppn=16
#PBS -l walltime=01:00:00
#PBS -j oe

# module load openmpi rankprof
cd "$PBS_O_WORKDIR" || exit
result=result-$PBS_JOBID
ranks=$(wc -l <"$PBS_NODEFILE")

# Stopping the program shortly before the walltime leaves time for the report. If PBS kills the job
# all the same, run the last two rankprof commands by hand.
# The full path of rankprof reaches nodes on which the module is not loaded.
timeout --foreground "${TIME_LIMIT:-55m}" mpiexec -n "$ranks" -machinefile "$PBS_NODEFILE" \
    "$(command -v rankprof)" run -o "$result" -- "${PROGRAM:-./app}"
status=$?

# Merging now reads the symbols, so the result stays whole when the program is rebuilt.
rankprof merge "$result"
rankprof report "$result"
[ $status = 0 ] || rankprof status "$result"
exit $status
