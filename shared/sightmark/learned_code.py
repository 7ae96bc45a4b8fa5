"""The short name by which programs know the learned code."""

from sightmark.signature.learned_code import code_fidelity, decode_code, encode_code

__all__ = ["code_fidelity", "decode_code", "encode_code"]
