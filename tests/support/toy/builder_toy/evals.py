from builder_core.harness.reviewer import Launch

CREDENTIALS = ("TOY_KEY",)
WEAKER_LIMITS = ("It denies nothing.",)


def launch(task):
    return Launch([task.model, *task.tools], {})
