#!/usr/bin/env bash
# Checks and times limbic on this machine's GPU in under 8 minutes, and writes one results file.
#
# usage: run.sh [--out FILE] [--precision tf32|float32] [--only PATTERN] [--seconds N] [--short] [--device cuda|cpu]
#
# README.md explains the stages and the options. Exit status: 0 if no stage failed or ran out of time, else 1; 2 for
# bad usage.
set -uo pipefail

out=gpu-results.txt precision=tf32 only='' seconds=460 short=false device=cuda

usage() {
  sed -n 's/^# usage/usage/p' "$0" >&2
  exit 2
}

while (($# > 0)); do
  case $1 in
    --short) short=true ;;
    --out | --precision | --only | --seconds | --device)
      (($# > 1)) || usage
      declare "${1#--}=$2"
      shift
      ;;
    *) usage ;;
  esac
  shift
done
[[ $precision =~ ^(tf32|float32)$ && $device =~ ^(cuda|cpu)$ && $seconds =~ ^[1-9][0-9]*$ ]] || usage

networks=(audio video decision-fusion feature-fusion)
timed=("${networks[@]}" gru lstm)
if $short; then timed=(audio gru); fi

: >"$out" || exit 1
work=$(mktemp -d) || exit 1
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT
tar -xzf "$(dirname "$0")/files.tar.gz" --no-same-owner -C "$work" || exit 1
limbic=$work/bin/limbic
on_device=(--device "$device" --precision "$precision")
summary=() status=0

say() { printf '%s\n' "$@" | tee -a "$out"; }

# note NAME OUTCOME
note() {
  summary+=("$(printf '%-34s %s' "$1" "$2")")
  say "-- $1: $2"
}

skip() { if [[ $1 =~ $only ]]; then note "$1" "skipped: $2"; fi; }

# stage NAME SECONDS COMMAND...: runs the command for at most that long, and keeps its output. True if it passed.
stage() {
  local name=$1 start=$SECONDS limit=$(($2 < seconds - SECONDS ? $2 : seconds - SECONDS))
  [[ $name =~ $only ]] || return 1
  say "" "== $name"
  if ((limit < 1)); then
    note "$name" "OUT OF TIME before it began"
    status=1
    return 1
  fi
  timeout --kill-after=3 "$limit" "${@:3}" </dev/null >"$work/output" 2>&1 &
  wait $!
  local code=$? took=$((SECONDS - start))
  head -n 400 "$work/output" | tee -a "$out"
  if (($(wc -l <"$work/output") > 400)); then say "[...]" "$(tail -n 5 "$work/output")"; fi
  if ((code == 0)); then
    note "$name" "passed in $took s"
    return 0
  fi
  if ((code >= 124 && took >= limit)); then
    note "$name" "OUT OF TIME after $limit s"
  else
    note "$name" "FAILED with status $code after $took s"
  fi
  status=1
  return 1
}

finish() {
  say "" "== summary: $device, $precision, $SECONDS s in all" "${summary[@]}"
  echo "The results are in $out"
  exit $status
}

describe_machine() {
  say "$("$limbic" --version 2>&1), commit $(<"$work/commit"), $(date -u '+%F %R UTC')" \
    "$(nproc) cores of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2)" \
    "$(timeout 10 nvidia-smi --query-gpu=name,compute_cap,memory.total,driver_version --format=csv,noheader 2>&1)"
  if [[ $device == cpu ]]; then say "This is a rehearsal on the CPU. It says nothing of a GPU."; fi
}

# Without a GPU every stage would fail for the same reason.
require_device() {
  local answer
  answer=$(timeout 30 "$limbic" bench step gru --batch 1 --frames 1 --seconds 0 "${on_device[@]}" 2>&1)
  [[ $answer =~ no\ GPU\ can\ be\ used.* ]] || return 0
  note "all stages" "NOT RUN: ${BASH_REMATCH[0]}"
  status=1
  finish
}

# sanitize TOOL SECONDS
sanitize() {
  local program
  if [[ $device == cpu ]]; then
    skip "$1" "it needs a GPU"
  elif program=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer); then
    stage "$1" "$2" "$program" --tool "$1" --error-exitcode 1 --print-limit 20 "$limbic" check --device cuda
  else
    skip "$1" "compute-sanitizer was not found"
  fi
}

# cross_validate NETWORK DEVICE: sets `accuracy`.
cross_validate() {
  local options=(--device "$2" --precision "$precision" --config "$work/settings.toml" --cache "$work/cache" --folds 3)
  if $short; then options+=(--epochs 1); fi
  stage "train $1 on $2" 40 "$limbic" cv "$work/corpus/manifest.csv" --model "$1" --out "$work/$1-$2" --quiet \
    "${options[@]}" || return
  accuracy=$(grep -m1 -oP '^\s{0,2}"accuracy": *\K[0-9.]+' "$work/$1-$2/metrics.json")
}

# Rounding sends two runs apart, by a few of the 72 clips. A network that does not learn is far below.
train() {
  local accuracy='' on_gpu=''
  if [[ $device == cuda ]] && cross_validate "$1" cuda; then on_gpu=$accuracy; fi
  cross_validate "$1" cpu && [[ $on_gpu ]] || return
  local figures
  figures=$(LC_ALL=C printf 'accuracy %.3f on the GPU, %.3f on the CPU' "$on_gpu" "$accuracy")
  if awk "BEGIN { exit !($on_gpu >= $accuracy - 0.15) }"; then
    note "train $1" "passed: $figures"
  else
    note "train $1" "FAILED: $figures"
    status=1
  fi
}

# A PyTorch from pip brings cuDNN and cuBLAS in its own folders.
time_kernels() {
  local folders options=()
  folders=$(timeout 10 "$python" -c 'import glob, nvidia
print(*(f"{lib}:" for folder in nvidia.__path__ for lib in glob.glob(folder + "/*/lib")), sep="")' 2>/dev/null)
  if $short; then options=(--seconds 0); fi
  stage kernels 70 env "LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folders/usr/local/cuda/lib64" \
    "$limbic" bench kernels "${on_device[@]}" "${options[@]}"
}

time_steps() {
  local model
  if ! timeout 10 "$python" -c 'import importlib.util as u; exit(not u.find_spec("torch"))' 2>/dev/null; then
    skip "steps of PyTorch" "$python has no PyTorch; set PYTHON to one that has"
    for model in "${timed[@]}"; do
      stage "step $model" 20 "$limbic" bench step "$model" --seconds 0.5 "${on_device[@]}"
    done
    return
  fi
  local compare=(env "XDG_CACHE_HOME=$work" "$python" -u "$work/peers/compare_steps.py" --program "$limbic"
    "${on_device[@]}" --seconds 0.25)
  local peers=(torch)
  if [[ $device == cuda ]]; then peers+=(torch.graph); fi
  # Compiling takes longest, so it is done for all models at once. If that fails, the other peers are still timed.
  if ! $short && stage "step compilation" 100 "${compare[@]}" --only-compile --peers torch.compile; then
    peers+=(torch.compile)
    if [[ $device == cuda ]]; then peers+=(torch.compile.graph); fi
  fi
  for model in "${timed[@]}"; do
    stage "step $model" 50 "${compare[@]}" --models "$model" --peers "${peers[@]}"
    grep -s '^| ' "$work/output" >>"$work/table"
    rm -f "$work/output"
  done
  if [[ -s $work/table ]]; then summary+=("" "$(awk '!seen[$0]++' "$work/table")" ""); fi
}

python=${PYTHON:-python3}
describe_machine
require_device
stage check 60 "$limbic" check --device "$device"
for network in "${networks[@]}"; do train "$network"; done
sanitize memcheck 60
time_steps
time_kernels
sanitize racecheck 120
finish
