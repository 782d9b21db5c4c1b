#!/bin/bash
# One worker for each GPU on 20 nodes. Submit it from a folder that every node shares and in which
# commyard is installed: sbatch ring.sbatch
#SBATCH --job-name=commyard-ring
#SBATCH --nodes=20
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=00:10:00

# Rank 0 hosts the rendezvous, and names it in a file that carries this job step's id.
# --kill-on-bad-exit also ends ranks that are too busy to notice that one has died.
srun --kill-on-bad-exit node_modules/.bin/commyard launch \
  --protocol "${PROTOCOL:-ucx}" --interface "${INTERFACE:-ib0}" ring.mjs "$@"
