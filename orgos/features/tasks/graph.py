"""Dependencies between tasks: cycles, and what waits on a task."""

from graphlib import CycleError, TopologicalSorter

from orgos.features.tasks.board import Board, Task, by_urgency

_MAX_CYCLES = 20
_LONG_CYCLE = 30  # ids; of a cycle this long, only the two ends are shown
_SHOWN_AT_EACH_END = 14


def cycle_through(board: Board, task_id: str, dependencies: list[str]) -> list[str]:
    """The shortest cycle that a task would close by having these dependencies, from it back to it, or []."""
    came_from = dict.fromkeys(dependencies, task_id)
    frontier = list(dependencies)
    for current in frontier:  # which grows meanwhile: a search by breadth
        if current == task_id:
            backwards = [task_id, came_from[task_id]]
            while backwards[-1] != task_id:
                backwards.append(came_from[backwards[-1]])
            return backwards[::-1]
        if current not in board.tasks:
            continue
        for following in board.dependencies(board.tasks[current]):
            if following not in came_from:
                came_from[following] = current
                frontier.append(following)
    return []


def find_cycles(board: Board) -> list[list[str]]:
    """Cycles of open tasks. Commands refuse to make one, so these were typed by hand."""
    graph = {task.id: board.dependencies(task) for task in board.open_tasks() if task.header.depends_on}
    # A task is in no cycle unless it depends on another dependent task. That leaves few of a large board.
    graph = {task_id: needed for task_id, needed in graph.items() if not graph.keys().isdisjoint(needed)}
    cycles: list[list[str]] = []
    while len(cycles) < _MAX_CYCLES:
        try:
            # Sorted, so that the same files always give the same cycles.
            TopologicalSorter(dict(sorted(graph.items()))).prepare()
            break
        except CycleError as error:
            cycle = error.args[1][::-1]  # graphlib lists each task before the one that depends on it
            cycles.append(cycle)
            del graph[cycle[0]]  # which opens this cycle, so that the next round finds another
    return cycles


def waiting_on(board: Board, task_id: str) -> list[Task]:
    """The open tasks that depend on this one."""
    return by_urgency(task for task in board.open_tasks() if task_id in board.dependencies(task))


def show_cycle(cycle: list[str]) -> str:
    if len(cycle) >= _LONG_CYCLE:
        cycle = [*cycle[:_SHOWN_AT_EACH_END], "...", *cycle[-_SHOWN_AT_EACH_END:]]
    return " -> ".join(cycle)
