from hexterra.cli.main import main

main()
