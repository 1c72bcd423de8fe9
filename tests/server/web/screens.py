import os


def fits_each_screen(page, name):
    """Check that no screen scrolls sideways. TEST_SCREENSHOTS names a folder for pictures."""
    for width in (320, 390, 1100):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("TEST_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{width}.png", full_page=True)
