"""Text that means something to HTML, Cypher, Mermaid or Graphviz, and must stay text."""

TEXTS = (
    "</script><script>alert(1)</script>",
    '<img src="x" onerror="alert(1)"><!--',
    "quote\" 'single' `tick` \\ \\n \\N \\u0041 \\",
    "a & b &amp; #35; #quot; 100% $id ${x} {y} [z] (w) a|b; c",
    "**bold** _it_ __b__ $$x^2$$ fa:fa-user ~~~ --> ==>",
    "%%{init: {}}%% end",
    "end",
    "- item",
    "1. item",
    "style x fill:#f00;",
    "direction TB",
    "www.shop.example",
    "=1+1",
    "注文 заказы طلبات 🙂",
    "__proto__",
)
