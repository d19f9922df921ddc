"""How the package behaves in a process: signals, threads, forks, memory and exit."""

import copy
import pickle

import pytest
import sdfbake
from common import BOX, around_box, resident_bytes, run_script

# The reference back end would take hours over these, so they end only if they are stopped.
ENDLESS = {
    "bake": "sdfbake.bake(KNOT, fit=400, full=True, backend='reference')",
    "query": "sdfbake.Shape(KNOT, backend='reference', threads=1).query(np.broadcast_to(np.zeros(3), (10**8, 3)))",
}


@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS)
def test_ctrl_c_stops_a_call_while_other_threads_run(call):
    script = f"""
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped", sdfbake.bake(BOX, fit=10).dims)
    """
    assert run_script(script) == "stopped (10, 10, 10)\n"


def test_forked_workers_use_what_their_parent_made():
    script = """
        import multiprocessing
        shape = sdfbake.Shape(KNOT)
        def work(_):
            scene = sdfbake.bake(CASES / "exported" / "scene.dae", resolution=40)
            return scene.hash, shape.query(around_box(9000)).distance.sum()
        def on_gpu():
            try:
                sdfbake.bake(BOX, backend="cuda")
            except sdfbake.MachineError as error:
                return str(error)
        expected = work(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(work, range(4)) == [expected] * 4
            print(pool.apply(on_gpu))
        assert work(0) == expected
    """
    assert "forked" in run_script(script)


@pytest.mark.parametrize(("make", "remedy"), [(sdfbake.Shape, "in the worker"), (sdfbake.bake, r"save\(\) it")])
def test_pickling_says_what_to_do_instead_and_copying_shares(make, remedy):
    dataset = {"item": make(BOX, fit=10)}
    with pytest.raises(TypeError, match=f"cannot be pickled; .*{remedy}"):
        pickle.dumps(dataset)
    assert copy.deepcopy(dataset)["item"] is copy.copy(dataset["item"]) is dataset["item"]


def test_calls_work_at_exit():
    script = """
        import atexit
        kept = sdfbake.bake(BOX, fit=10), sdfbake.Shape(BOX)
        atexit.register(lambda: print(sdfbake.bake(BOX, fit=12).dims))
    """
    assert run_script(script) == "(12, 12, 12)\n"


def test_ten_thousand_bakes_leak_nothing():
    points = around_box(10)

    def use(times):
        for turn in range(times):
            field = sdfbake.bake(BOX, fit=4, padding=0, band=1, backend="cpu", threads=1)
            field.dense()
            if turn % 20 == 0:
                field.sparse(), field.mesh(), field.hash, sdfbake.Shape(BOX, backend="cpu").query(points)
                with pytest.raises(ValueError):
                    sdfbake.bake((BOX[0], BOX[1] + 1))

    use(500)
    before = resident_bytes()
    use(10_000)
    assert resident_bytes() - before < 1 << 20
