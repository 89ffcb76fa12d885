reach_add_script_test(packages run.py)
reach_add_script_test(manual manual.py)
