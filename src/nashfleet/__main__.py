from nashfleet.cli.main import main

main()
