from teckel_graph.cli import main

main()
