"""Look closer at a wrong function, in a process of its own that can change nothing.

`asking` starts that process, and sends it a `packing` of the answer. There, `sandbox` has
`working` tick the steps that the answer reaches, and `search` try small `edits` of its `source`.
"""
