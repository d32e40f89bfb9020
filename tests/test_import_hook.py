from commands import run_command

PRINT_MODULES = "print(*sorted(name for name in sys.modules if name.startswith('headword')))"


def test_process_without_fairseq_loads_only_the_hook():
    assert (
        run_command("python", "-c", f"import sys, json; {PRINT_MODULES}").stdout
        == "headword_import_hook\n"
    )


def test_fairseq_imports_without_the_user_dir_and_leaves_torch_unchanged():
    program = (
        "import sys, torch; before = set(vars(torch.jit)); import fairseq; "
        f"assert set(vars(torch.jit)) == before; {PRINT_MODULES}"
    )
    modules = run_command("python", "-c", program).stdout.split()
    assert "headword.fairseq_compat" in modules
    assert "headword.plugin" not in modules
