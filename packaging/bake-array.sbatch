#!/usr/bin/env bash
# Spreads a bake over a Slurm job array. The arguments are sdfbake's:
#
#   sbatch --array=0-7 bake-array.sbatch meshes -o fields --voxel-size 0.02
#
# After a failure, submit the same line again: finished fields are skipped. To rerun only some
# shards, which count from 0, say how many there were: SHARDS=8 sbatch --array=3,5 ...
# SDFBAKE names the program, if it is not on the PATH.
#
#SBATCH --job-name=sdfbake
#SBATCH --output=sdfbake-%A_%a.log
#SBATCH --requeue
set -euo pipefail

refuse() { echo "bake-array.sbatch: $*" >&2 && exit 2; }

for argument in "$@"; do
  [[ ${argument%%=*} != --shard ]] || refuse "leave out --shard: each task gets its own"
done

task=${SLURM_ARRAY_TASK_ID:?submit this script with --array=0-N}
if [[ -n ${SHARDS:-} ]]; then
  ((SLURM_ARRAY_TASK_MAX < SHARDS)) || refuse "with SHARDS=$SHARDS, tasks run from 0 to $((SHARDS - 1))"
  shard=$task/$SHARDS
else
  first=${SLURM_ARRAY_TASK_MIN:-0} step=${SLURM_ARRAY_TASK_STEP:-1} count=$SLURM_ARRAY_TASK_COUNT
  ((SLURM_ARRAY_TASK_MAX == first + (count - 1) * step && (task - first) % step == 0)) ||
    refuse "give --array one range, or set SHARDS to rerun some shards of an earlier array"
  shard=$(((task - first) / step))/$count
fi

exec "${SDFBAKE:-sdfbake}" bake --shard "$shard" --skip-unchanged --threads "${SLURM_CPUS_ON_NODE:-1}" "$@"
