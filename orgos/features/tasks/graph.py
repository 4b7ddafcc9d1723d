"""Dependencies between tasks: circles, and what closing one sets free."""

from graphlib import CycleError, TopologicalSorter

from orgos.features.tasks.board import Board, Task, by_urgency


def circle_through(board: Board, key: str, needs: list[str]) -> list[str]:
    """The circle that `key` would close by depending on `needs`, from it back to it, or []."""
    came_from = dict.fromkeys(needs, key)
    frontier = list(needs)
    for current in frontier:
        if current == key:
            circle = [key, came_from[key]]
            while circle[-1] != key:
                circle.append(came_from[circle[-1]])
            return circle[::-1]
        for following in board.dependencies(board.tasks[current]) if current in board.tasks else ():
            if following not in came_from:
                came_from[following] = current
                frontier.append(following)
    return []


def circles(board: Board, limit: int = 20) -> list[list[str]]:
    """Circles of open tasks that were typed by hand."""
    tasks, closed = board.tasks.values(), board.workflow.closed
    graph = {
        task.id: board.dependencies(task)
        for task in tasks
        if task.header.depends_on and task.status not in closed
    }
    graph = {key: needs for key, needs in graph.items() if not graph.keys().isdisjoint(needs)}
    found: list[list[str]] = []
    while len(found) < limit:
        try:
            TopologicalSorter(dict(sorted(graph.items()))).prepare()
            break
        except CycleError as error:
            found.append(error.args[1][::-1])
            del graph[found[-1][0]]
    return found


def waiting_on(board: Board, key: str) -> list[Task]:
    """The open tasks that depend on `key`."""
    waiting = (task for task in board.tasks.values() if task.status not in board.workflow.closed)
    return by_urgency(task for task in waiting if key in board.dependencies(task))


def drawn(circle: list[str]) -> str:
    return " -> ".join(circle if len(circle) < 30 else [*circle[:14], "...", *circle[-14:]])
