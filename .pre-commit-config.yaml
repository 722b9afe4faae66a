# The tools come from .venv, which `make dev` keeps at the versions in constraints.txt.
default_stages: [pre-commit]
repos:
  - repo: local
    hooks:
      - id: dev
        name: make dev
        entry: make --silent dev
        language: system
        always_run: true
        pass_filenames: false
        fail_fast: true
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, markdown]
        require_serial: true
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy --strict
        language: system
        files: ^(lore_hooks/|pyproject\.toml$|constraints\.txt$)
        pass_filenames: false
