from w2v_paddle.cli import main

main()
