# `verbose` keeps the frameworks from dropping a passing hook's output.
- id: lore-post-checkout
  name: lore
  description: Summarise the coding agents' memories on a branch switch.
  entry: lore-post-checkout
  language: python
  stages: [post-checkout]
  always_run: true
  pass_filenames: false
  verbose: true
- id: lore-prepare-commit-msg
  name: lore
  description: Show the memories that are relevant to a commit.
  entry: lore-prepare-commit-msg
  language: python
  stages: [prepare-commit-msg]
  always_run: true
  verbose: true
- id: lore-check
  name: lore check
  description: Check the staged change, or the commit message, against the memories' rules.
  entry: lore-check
  language: python
  stages: [pre-commit, commit-msg]
  # Only the message file is needed. A long list of staged files would be split over several runs.
  files: (?i)msg|message
  require_serial: true
  always_run: true
  verbose: true
