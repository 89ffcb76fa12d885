reach_add_script_test(pictures run.py)
