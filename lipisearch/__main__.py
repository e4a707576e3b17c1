from lipisearch.cli.app import main

main()
