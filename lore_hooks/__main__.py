from lore_hooks.cli.main import main

main()
