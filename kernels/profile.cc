#include "limbic/kernels/profile.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#include "limbic/kernels/cuda/runtime.h"
#include "limbic/kernels/error.h"

namespace limbic {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> profiling = false;
std::mutex mutex;  // guards the next two
std::vector<ProfileEntry> recorded;
Clock::time_point started;

thread_local const ProfileSection* innermost = nullptr;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

void add_to(ProfileEntry& sum, const ProfileEntry& term) {
  sum.calls += term.calls;
  sum.seconds += term.seconds;
  sum.flops += term.flops;
  sum.bytes += term.bytes;
}

void merge_into(std::vector<ProfileEntry>& entries, const ProfileEntry& next) {
  const auto same = std::ranges::find_if(entries, [&](const ProfileEntry& entry) {
    return entry.pass == next.pass && entry.kernel == next.kernel && entry.layer == next.layer;
  });
  if (same == entries.end()) return entries.push_back(next);
  add_to(*same, next);
}

std::vector<ProfileEntry> merged_without(const std::vector<ProfileEntry>& entries, std::string ProfileEntry::* name) {
  std::vector<ProfileEntry> merged;
  for (ProfileEntry entry : entries) {
    (entry.*name).clear();
    merge_into(merged, entry);
  }
  return merged;
}

}  // namespace

ProfileEntry Profile::total() const {
  ProfileEntry sum;
  for (const ProfileEntry& entry : entries) add_to(sum, entry);
  return sum;
}

std::vector<ProfileEntry> Profile::by_layer() const { return merged_without(entries, &ProfileEntry::kernel); }
std::vector<ProfileEntry> Profile::by_kernel() const { return merged_without(entries, &ProfileEntry::layer); }

Profiler::Profiler() {
  const std::scoped_lock lock(mutex);
  if (profiling.exchange(true)) throw Error("another Profiler is already running");
  recorded.clear();
  started = Clock::now();
}

Profiler::~Profiler() { profiling = false; }

Profile Profiler::profile() const {
  const std::scoped_lock lock(mutex);
  return {recorded, seconds_since(started)};
}

ProfileSection::ProfileSection(std::string_view layer, ProfilePass pass) : pass_(pass), outer_(innermost) {
  if (!profiling) return;
  layer_ = layer;
  innermost = this;
}

ProfileSection::~ProfileSection() { innermost = outer_; }

std::string_view ProfileSection::current_layer() {
  return innermost != nullptr ? innermost->layer_ : std::string_view();
}

ProfilePass ProfileSection::current_pass() { return innermost != nullptr ? innermost->pass_ : ProfilePass::forward; }

bool is_profiling() { return profiling; }

void kernels::run_profiled(Device device, const Work& work, FunctionRef<void()> kernel) {
  if (device == Device::cuda) cuda::synchronize();
  const Clock::time_point start = Clock::now();
  kernel();
  if (device == Device::cuda) cuda::synchronize();
  const double seconds = seconds_since(start);

  const std::scoped_lock lock(mutex);
  merge_into(recorded, {std::string(ProfileSection::current_layer()), ProfileSection::current_pass(), work.name, 1,
                        seconds, work.flops, work.bytes});
}

}  // namespace limbic
