#!/usr/bin/env bash
# Prints how many compilers to run at once: one for each core, as long as each has 1.5 GB of memory.
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
memory=$(($(getconf _PHYS_PAGES) * $(getconf PAGE_SIZE)))
limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null)  # a container's
[[ $limit =~ ^[0-9]+$ ]] && ((limit < memory)) && memory=$limit
fitting=$((memory / 1500000000))
echo $((fitting < 1 ? 1 : fitting < cores ? fitting : cores))
