" The words are those of the grammar in ../../vscode/syntaxes.
if exists('b:current_syntax')
  finish
endif

syntax keyword henceKeyword import as const type data codata fn decreases axiom operation synchronous system
syntax keyword henceKeyword extend var in out shared let init rely clock continuous flow progress action
syntax keyword henceKeyword just compassionate urgent when changes process part sync assume guarantee
syntax keyword henceKeyword invariant property contract fault transient diagnosis propagation where proof by
syntax keyword henceKeyword using node acceptance show
syntax keyword henceStatement if then else while loop select or parallel and atomic await assert request
syntax keyword henceStatement release send receive skip noncritical critical rank helpful within to initial
syntax keyword henceStatement phase bad good gain strengthen decreases
syntax keyword henceOperator always eventually next until unless releases historically once previously since
syntax keyword henceOperator backto strictly forall exists
syntax keyword henceType bool int nat real enum bits set seq chan lossy
syntax keyword henceConstant true false goal time
syntax match henceOperator "\~>"
syntax match henceNumber "\<\d\w*\%(\.\d\w*\)\="
syntax match henceString +"[^"]*"+
syntax match henceMember "`[^`]*`"
syntax match henceComment "//.*"
syntax region henceComment start="/\*" end="\*/"

highlight default link henceKeyword Keyword
highlight default link henceStatement Statement
highlight default link henceOperator Operator
highlight default link henceType Type
highlight default link henceConstant Constant
highlight default link henceNumber Number
highlight default link henceString String
highlight default link henceComment Comment

let b:current_syntax = 'hence'
