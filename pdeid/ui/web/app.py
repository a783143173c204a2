"""The script that `pdeid serve` hands to Panel."""

from pdeid.ui import dashboard
from pdeid.ui.precedence import pages_first

pages_first()
dashboard().servable(title="pdeid")
