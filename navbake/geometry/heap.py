"""A binary min-heap in an array of `ENTRY` records, for use inside kernels. The caller keeps its size."""

from navbake.jit import helper
from navbake.jit.records import Records, layout

ENTRY = layout(key="f8", item="i8")
Heap = Records


@helper
def push(heap: Heap, size: int, key: float, item: int) -> None:
    """Adds an item to a heap that holds `size` of them, and has the capacity for one more."""
    slot = size
    while slot > 0:
        parent = (slot - 1) >> 1
        if heap[parent].key < key:  # Among equal keys the newest comes first, which takes a search deeper.
            break
        heap[slot].key, heap[slot].item = heap[parent].key, heap[parent].item
        slot = parent
    heap[slot].key, heap[slot].item = key, item


@helper
def pop(heap: Heap, size: int) -> int:
    """Removes the item with the lowest key from a heap that holds `size` of them."""
    lowest, last = heap[0].item, size - 1
    key, item = heap[last].key, heap[last].item
    slot, child = 0, 1
    while child < last:
        child += heap[child + 1].key < heap[child].key
        if key <= heap[child].key:
            break
        heap[slot].key, heap[slot].item = heap[child].key, heap[child].item
        slot, child = child, 2 * child + 1
    heap[slot].key, heap[slot].item = key, item
    return int(lowest)
