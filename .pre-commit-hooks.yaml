# Without `verbose`, pre-commit and prek drop a passing hook's output, even with a `log_file`. With
# it, they always print the hook's id and duration, and prek also prints any `description`. That is
# why the descriptions are comments.

# Summarise the coding agents' memories on a branch switch.
- id: lore-post-checkout
  name: lore
  entry: lore-post-checkout
  language: python
  stages: [post-checkout]
  always_run: true
  pass_filenames: false
  verbose: true

# Show the memories that are relevant to a commit.
- id: lore-prepare-commit-msg
  name: lore
  entry: lore-prepare-commit-msg
  language: python
  stages: [prepare-commit-msg]
  always_run: true
  verbose: true

# Check the staged change, or the commit message, against the memories' rules.
- id: lore-check
  name: lore check
  entry: lore-check
  language: python
  stages: [pre-commit, commit-msg]
  # Only the message file is needed. A long list of staged files would be split over several runs.
  files: (?i)msg|message
  require_serial: true
  always_run: true
  verbose: true
