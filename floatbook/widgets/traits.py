"""The base of our own kinds of trait."""

from typing import TYPE_CHECKING

import traitlets

if TYPE_CHECKING:
    TraitType = traitlets.TraitType
else:

    class TraitType(traitlets.TraitType):
        """Takes type arguments even under traitlets 5.7, which Colab has."""

        def __class_getitem__(cls, _arguments):
            return cls
