from andrey.cli.main import main

main()
