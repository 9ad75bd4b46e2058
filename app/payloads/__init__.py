"""What the routes and the commands' `--json` give, as plain dictionaries.

Each shape is one `TypedDict`. mypy checks the code against it, and the OpenAPI document is made from it.
Nothing is validated at run time, and nothing here imports pydantic.
"""
