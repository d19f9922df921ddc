#!/usr/bin/env bash
# Spreads a bake over a Slurm job array. The arguments are sdfbake's:
#
#   sbatch --array=0-7 bake-array.sbatch meshes -o fields --voxel-size 0.02
#
# After a failure, submit the same line again: finished fields are skipped. To rerun only some
# tasks, say how many there were: SHARDS=8 sbatch --array=3,5 bake-array.sbatch ...
# SDFBAKE names the program, if it is not on the PATH.
#
#SBATCH --job-name=sdfbake
#SBATCH --output=sdfbake-%A_%a.log
#SBATCH --requeue
set -euo pipefail

task=${SLURM_ARRAY_TASK_ID:?submit this script with --array=0-N}
if [[ -z ${SHARDS:-} ]] && ((SLURM_ARRAY_TASK_COUNT != SLURM_ARRAY_TASK_MAX + 1)); then
  echo "the array must run from 0 without gaps, unless SHARDS gives the number of shards" >&2
  exit 2
fi

exec "${SDFBAKE:-sdfbake}" bake --shard "$task/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" \
  --skip-unchanged --threads "${SLURM_CPUS_ON_NODE:-1}" "$@"
