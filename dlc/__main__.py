from dlc.cli.main import main

main()
