# Turns the C++ blocks of Markdown pages into one translation unit. tests/docs/run gives the rules.

function finish_page() {
    if (pages > 0)
        unit = unit "namespace page_" pages " {\n" declarations "void statements() {\n" statements scopes "}\n}\n"
    declarations = statements = scopes = ""
}

function finish_paragraph() {
    if (paragraph ~ /\nNDSAFE_MODULE\(/) unit = unit paragraph
    else if (is_declaration) declarations = declarations paragraph
    else statements = statements paragraph
    paragraph = ""
    is_declaration = 0
}

function finish_block(    k, is_program) {
    for (k = 1; k <= count; ++k)
        if (lines[k] ~ /^int main\(/) is_program = 1
    if (is_program) unit = unit "namespace program_" (++programs) " {\n"
    else { statements = statements "{\n"; scopes = scopes "}" }

    for (k = 1; k <= count; ++k) {
        if (lines[k] ~ /^[^ ]/ && lines[k - 1] == "") finish_paragraph()
        if (lines[k] ~ /^(template|struct|class|namespace|inline|NDSAFE_STRUCT)[ (<]/) is_declaration = 1
        located = "#line " (first_line + k) " \"" FILENAME "\"\n" lines[k] "\n"
        if (lines[k] ~ /^#include/) includes = includes located
        else if (lines[k] ~ /\/\/ compile error/) continue
        else if (is_program) unit = unit located
        else paragraph = paragraph located
    }
    finish_paragraph()
    if (is_program) unit = unit "}\n"
}

FNR == 1 { finish_page(); ++pages }
in_block && /^(```|-->)$/ { finish_block(); in_block = 0 }
in_block { lines[++count] = $0 }
/^(```cpp|<!-- cpp)$/ { in_block = 1; count = 0; first_line = FNR }

END {
    finish_page()
    print "#include <ndsafe.hpp>\n#include <cmath>\n#include <cstdint>\n#include <iostream>\n#include <vector>"
    print includes "namespace nd = ndsafe;\n" unit
}
