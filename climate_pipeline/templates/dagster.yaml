telemetry:
  enabled: false

nux:
  enabled: false

# One training at a time: two would not fit on one GPU.
concurrency:
  pools:
    default_limit: 1

run_monitoring:
  enabled: true
  # A run counts as starting while it waits its turn, which may take hours.
  start_timeout_seconds: 0
  free_slots_after_run_end_seconds: 10

# Steps write to the event log; copying their terminal output too only slows them.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
