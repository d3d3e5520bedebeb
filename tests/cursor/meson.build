paging_tests += files('by_keyset.cpp', 'by_last_key.cpp', 'by_link.cpp', 'by_position.cpp', 'by_token.cpp',
                      'reanchor.cpp', 'request_budgets.cpp', 'single_page.cpp', 'token_chain.cpp')
