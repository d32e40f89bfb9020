from headword.cli import main

raise SystemExit(main())
