from stress import Stress


def test_a_random_user_meets_no_crash_hang_error_or_stale_result(app, tmp_path):
    user = Stress(app.window, tmp_path, seed=1)
    for _ in range(400):
        user.step()
    assert user.checked > 5
