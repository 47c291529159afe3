" The words are those of the grammar in ../../vscode/syntaxes.
if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,$,#,-
syntax keyword smvKeyword MODULE VAR IVAR FROZENVAR DEFINE MDEFINE CONSTANTS ISA ASSIGN INIT INVAR TRANS
syntax keyword smvKeyword FAIRNESS JUSTICE COMPASSION SPEC CTLSPEC LTLSPEC PSLSPEC INVARSPEC COMPUTE FUN
syntax keyword smvKeyword NAME IN process
syntax keyword smvStatement case esac init next mod xor xnor in union
syntax keyword smvOperator A E U BU S V T X F G Y Z H O AX AF AG EX EF EG ABF ABG EBF EBG MIN MAX
syntax keyword smvType boolean integer real word signed unsigned array of
syntax keyword smvConstant TRUE FALSE self running
syntax match smvNumber "\<\d\w*"
syntax match smvString +"[^"]*"+
syntax match smvComment "\k\@1<!--.*"
syntax region smvComment start="/--" end="--/"

highlight default link smvKeyword Keyword
highlight default link smvStatement Statement
highlight default link smvOperator Operator
highlight default link smvType Type
highlight default link smvConstant Constant
highlight default link smvNumber Number
highlight default link smvString String
highlight default link smvComment Comment

let b:current_syntax = 'smv'
