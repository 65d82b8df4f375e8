(** Chapter 27: no weights are enough. With the sums over the string as unknowns
    no exponential is left, and the signs of polynomials can be counted. *)
From Lemmaformer Require Export Ch27_OneLayer.

(** * What the statement speaks of *)

(** [polynomial omega k p]: the function p is a real polynomial of degree at
    most k in the unknowns θ 0, ..., θ (omega − 1). *)
Inductive polynomial (omega : nat) : nat -> ((nat -> R) -> R) -> Prop :=
  | constant_term k c : polynomial omega k (fun _ => c)
  | one_unknown e : (e < omega)%nat -> polynomial omega 1 (fun theta => theta e)
  | sum_of_terms k p p' : polynomial omega k p -> polynomial omega k p' ->
      polynomial omega k (fun theta => p theta + p' theta)
  | product_of_terms k k' p p' :
      polynomial omega k p -> polynomial omega k' p' ->
      polynomial omega (k + k') (fun theta => p theta * p' theta).

(** Which of the first r numbers are positive. *)
Definition positive_ones (r : nat) (x : nat -> R) : list bool :=
  map (fun t => sign_of (x t)) (seq 0 r).

(** The function f takes at most c different values. *)
Definition values_at_most {A B} (f : A -> B) (c : R) : Prop :=
  forall points, NoDup (map f points) -> INR (length points) <= c.

(** Cited: Warren's theorem. *)
Definition warren : Prop :=
  forall (r omega k : nat) (p : nat -> (nat -> R) -> R),
    (1 <= omega <= r)%nat -> (1 <= k)%nat ->
    (forall t, (t < r)%nat -> polynomial omega k (p t)) ->
    values_at_most (fun theta => positive_ones r (fun t => p t theta))
      (2 * (2 * exp 1 * INR r * INR k / INR omega) ^ omega).

(** * Counting patterns *)

Lemma values_weaken {A B} (f : A -> B) c c' :
  values_at_most f c -> c <= c' -> values_at_most f c'.
Proof.
  intros few larger points distinct%few.
  lra.
Qed.

(** A function that determines f takes at least as many values. *)
Lemma fewer_keys {A B C} (f : A -> B) (key : A -> C) points :
  (forall x y, In x points -> In y points -> key x = key y -> f x = f y) ->
  NoDup (map f points) -> NoDup (map key points).
Proof.
  induction points as [|x points IH]; [constructor|].
  intros determines [new distinct]%NoDup_cons_iff.
  constructor; [|auto with datatypes].
  intros (y & same & member)%in_map_iff.
  apply new, in_map_iff.
  exists y.
  auto with datatypes.
Qed.

Lemma NoDup_map_filter {A B} (f : A -> B) test points :
  NoDup (map f points) -> NoDup (map f (filter test points)).
Proof.
  induction points as [|x points IH]; [easy|].
  intros [new distinct]%NoDup_cons_iff.
  cbn [filter].
  destruct (test x); [constructor|]; auto.
  intros (y & same & [member _]%filter_In)%in_map_iff.
  apply new, in_map_iff.
  eauto.
Qed.

(** If there are at most c groups, and f takes at most b values within each,
    then it takes at most c · b. *)
Lemma values_by_groups {A B} (group : A -> list bool) (f : A -> B) c b :
  values_at_most group c -> 0 <= b ->
  (forall x0, exists f' : A -> B,
     values_at_most f' b /\ forall x, group x = group x0 -> f' x = f x) ->
  values_at_most f (c * b).
Proof.
  intros groups Hb within points distinct.
  enough (exists leaders, incl leaders points /\ NoDup (map group leaders) /\
    INR (length points) <= INR (length leaders) * b)
    as (leaders & _ & few%groups & count) by nra.
  (* Take away the group of the first point, and go on with the others. *)
  induction points as [points IH]
    using (well_founded_induction (well_founded_ltof _ (@length A))).
  destruct points as [|x0 others] eqn:E.
  { exists [].
    repeat split; [easy | constructor | simpl; lra]. }
  rewrite <- E in *.
  set (joins x := if list_eq_dec Bool.bool_dec (group x) (group x0)
                  then true else false).
  pose proof (sum_filter (fun _ => 1) joins points) as parts.
  rewrite !sum_const, !Rmult_1_r in parts.
  assert (first : joins x0 = true) by (unfold joins; now destruct list_eq_dec).
  destruct (IH (filter (fun x => negb (joins x)) points))
    as (leaders & among & different & count); [|now apply NoDup_map_filter|].
  { apply INR_lt.
    enough (0 < INR (length (filter joins points))) by lra.
    rewrite E.
    cbn [filter].
    rewrite first.
    apply lt_0_INR, Nat.lt_0_succ. }
  exists (x0 :: leaders).
  repeat split.
  - intros x [<- | [member _]%among%filter_In]; [rewrite E; now left | easy].
  - constructor; [|exact different].
    intros (x & same & [_ other]%among%filter_In)%in_map_iff.
    unfold joins in other.
    now destruct list_eq_dec.
  - cbn [length].
    rewrite S_INR.
    enough (INR (length (filter joins points)) <= b) by lra.
    destruct (within x0) as (f' & few & same).
    apply few.
    rewrite (map_ext_in f' f); [now apply NoDup_map_filter|].
    intros x [_ member]%filter_In.
    apply same.
    unfold joins in member.
    now destruct list_eq_dec.
Qed.

Lemma e_squared : exp 1 ^ 2 <= 8.
Proof.
  (* From 1 − x ≤ e^(−x), with x = 1/16. *)
  assert (small : exp (1 / 16) <= 16 / 15).
  { pose proof (exp_ineq1_le (- (1 / 16))).
    pose proof (exp_pos (1 / 16)).
    assert (exp (1 / 16) * exp (- (1 / 16)) = 1)
      by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
    nra. }
  replace (exp 1) with (exp (1 / 16) ^ 16).
  - rewrite <- pow_mult.
    apply Rle_trans with ((16 / 15) ^ (16 * 2)); [|simpl; lra].
    apply pow_incr.
    split; [left; apply exp_pos | exact small].
  - rewrite <- Rpower_pow by apply exp_pos.
    unfold Rpower.
    rewrite ln_exp, INR_IZR_INZ.
    f_equal.
    simpl.
    lra.
Qed.

(** Step 2. If ω ≥ 2k, any r polynomials have at most (4r)^ω patterns. *)
Lemma few_patterns r omega k p : warren ->
  (1 <= r)%nat -> (1 <= k)%nat -> (2 * k <= omega)%nat ->
  (forall t, (t < r)%nat -> polynomial omega k (p t)) ->
  values_at_most (fun theta => positive_ones r (fun t => p t theta))
    ((4 * INR r) ^ omega).
Proof.
  intros cited Hr Hk Homega each.
  pose proof (le_INR 1 r Hr : 1 <= INR r).
  destruct (le_lt_dec omega r) as [many | few].
  - eapply values_weaken; [apply (cited r omega k); auto; lia|].
    pose proof (exp_pos 1) as He.
    pose proof (lt_0_INR k Hk).
    apply Rle_trans with (2 * (exp 1 * INR r) ^ omega).
    + apply le_INR in Homega.
      rewrite mult_INR in Homega.
      simpl in Homega.
      assert (0 < exp 1 * INR r) by nra.
      apply Rmult_le_compat_l, pow_incr; [lra|].
      split.
      * apply Rle_mult_inv_pos; nra.
      * apply Rmult_le_reg_r with (INR omega); [lra|].
        field_simplify; nra.
    + rewrite !Rpow_mult_distr, <- Rmult_assoc.
      apply Rmult_le_compat_r; [apply pow_le; lra|].
      replace omega with (2 + (omega - 2))%nat by lia.
      rewrite !pow_add, <- Rmult_assoc.
      pose proof e_squared.
      pose proof exp_le_3.
      apply Rmult_le_compat; [nra | apply pow_le | | apply pow_incr]; lra.
  - (* For r < ω there are at most 2^r. *)
    intros points distinct.
    apply NoDup_incl_length with (l' := all_words [true; false] r) in distinct.
    + rewrite map_length, all_words_length in distinct.
      apply le_INR in distinct.
      rewrite pow_INR in distinct.
      apply (Rle_trans _ _ _ distinct), Rle_trans with (2 ^ omega).
      * apply Rle_pow; [simpl; lra | lia].
      * apply pow_incr.
        lra.
    + intros l (theta & <- & _)%in_map_iff.
      apply in_all_words;
        [unfold positive_ones; now rewrite map_length, seq_length|].
      intros [|] _; simpl; auto.
Qed.

Lemma same_positive_ones r x y : positive_ones r x = positive_ones r y <->
  forall t, (t < r)%nat -> sign_of (x t) = sign_of (y t).
Proof.
  unfold positive_ones.
  rewrite map_ext_in_iff.
  now setoid_rewrite in_range.
Qed.

(** * The network's numbers are fractions of polynomials *)

Section Network.
Variables (d L H m W : nat) (net : OneLayer).
Hypotheses (HL : (3 <= L)%nat) (HH : (1 <= H)%nat) (Hm : (1 <= m)%nat).
Hypotheses (HW : (1 <= W)%nat) (cited : warren).
Local Notation n := (string_length L).
Local Notation omega := (H * (m + 1))%nat.
Local Notation string := (nat -> bool).

(** Step 1. The unknowns are the sums over the places of the string. *)
Let theta (s : string) (e : nat) : R :=
  string_sum d L net s (e / (m + 1)) (e mod (m + 1)).
(** The sum over all places, with the mark that asks for bit q. *)
Let total q h a (x : nat -> R) : R :=
  x (h * (m + 1) + a)%nat + rest_sum d L net q h a.
(** The product of the first k denominators. *)
Fixpoint denominators (q k : nat) (x : nat -> R) : R :=
  match k with O => 1 | S h => total q h 0 x * denominators q h x end.

Lemma total_value q h a s : (a <= m)%nat ->
  total q h a (theta s) = string_sum d L net s h a + rest_sum d L net q h a.
Proof.
  intros Ha.
  unfold total, theta.
  rewrite <- (Nat.mod_unique _ _ h a), <- (Nat.div_unique _ _ h a) by lia.
  reflexivity.
Qed.

Lemma total_positive q h s : 0 < total q h 0 (theta s).
Proof.
  rewrite total_value by lia.
  apply Rplus_lt_0_compat;
    [now apply string_sum_positive | now apply rest_sum_positive].
Qed.

Lemma total_linear q h a :
  (h < H)%nat -> (a <= m)%nat -> polynomial omega 1 (total q h a).
Proof.
  intros Hh Ha.
  apply sum_of_terms; [apply one_unknown; nia | constructor].
Qed.

Lemma denominators_polynomial q k :
  (k <= H)%nat -> polynomial omega k (denominators q k).
Proof.
  induction k as [|k IH]; intros Hk; [exact (constant_term _ 0 1)|].
  apply (product_of_terms omega 1 k); [apply total_linear | apply IH]; lia.
Qed.

(** Times the first k denominators, F is a polynomial of degree at most k. *)
Let cleared (k q : nat) (F : string -> R) : Prop :=
  exists p, polynomial omega k p /\
    forall s, p (theta s) = denominators q k (theta s) * F s.

Lemma cleared_ext k q F G :
  cleared k q F -> (forall s, F s = G s) -> cleared k q G.
Proof.
  intros (p & Hp & E) same.
  exists p.
  split; [exact Hp|].
  intros s.
  now rewrite <- same.
Qed.

Lemma cleared_constant q c : cleared H q (fun _ => c).
Proof.
  exists (fun x => c * denominators q H x).
  split; [|intros; ring].
  apply (product_of_terms omega 0 H); [constructor|].
  now apply denominators_polynomial.
Qed.

Lemma cleared_plus q F G :
  cleared H q F -> cleared H q G -> cleared H q (fun s => F s + G s).
Proof.
  intros (p & Hp & E) (p' & Hp' & E').
  exists (fun x => p x + p' x).
  split; [now constructor|].
  intros s.
  rewrite E, E'.
  ring.
Qed.

Lemma cleared_times q c F : cleared H q F -> cleared H q (fun s => c * F s).
Proof.
  intros (p & Hp & E).
  exists (fun x => c * p x).
  split.
  - apply (product_of_terms omega 0 H); [constructor | exact Hp].
  - intros s.
    rewrite E.
    ring.
Qed.

Lemma cleared_Sum q k (F : string -> nat -> R) :
  (forall t, (t < k)%nat -> cleared H q (fun s => F s t)) ->
  cleared H q (fun s => Sum k (F s)).
Proof.
  induction k as [|k IH]; intros each; [exact (cleared_constant q 0)|].
  apply cleared_ext with (2 := fun s => eq_sym (Sum_S k (F s))).
  apply cleared_plus; auto.
Qed.

Lemma cleared_average q h a k : (a < m)%nat -> (h < k)%nat -> (k <= H)%nat ->
  cleared k q (fun s => received d L net q s h a).
Proof.
  intros Ha.
  induction 1 as [|k _ IH]; intros Hk.
  - (* The head's own denominator cancels, *)
    exists (fun x => total q h (S a) x * denominators q h x).
    split.
    + apply (product_of_terms omega 1 h);
        [apply total_linear | apply denominators_polynomial]; lia.
    + intros s.
      unfold received.
      rewrite <- !total_value by lia.
      cbn [denominators].
      field.
      apply Rgt_not_eq, total_positive.
  - (* and each other one raises the degree by 1. *)
    destruct IH as (p & Hp & E); [lia|].
    exists (fun x => total q k 0 x * p x).
    split.
    + apply (product_of_terms omega 1 k); [apply total_linear; lia | exact Hp].
    + intros s.
      rewrite E.
      cbn [denominators].
      ring.
Qed.

(** The denominators are positive, so such functions have few patterns. *)
Lemma cleared_patterns r (F : string -> nat -> R) : (1 <= r)%nat ->
  (forall t, exists q, cleared H q (fun s => F s t)) ->
  values_at_most (fun s => positive_ones r (F s)) ((4 * INR r) ^ omega).
Proof.
  intros Hr each.
  assert (exists p, forall t, (t < r)%nat -> polynomial omega H (p t) /\
    forall s, sign_of (p t (theta s)) = sign_of (F s t)) as [p signs].
  { clear Hr.
    induction r as [|r [p earlier]]; [exists (fun _ _ => 0); lia|].
    destruct (each r) as (q & last & Hlast & E).
    exists (fun t => if (t =? r)%nat then last else p t).
    intros t Ht.
    destruct (Nat.eqb_spec t r) as [-> | other]; [|apply earlier; lia].
    split; [exact Hlast|].
    intros s.
    rewrite E.
    assert (positive : forall k, 0 < denominators q k (theta s)).
    { induction k; cbn [denominators]; [lra|].
      auto using Rmult_lt_0_compat, total_positive. }
    specialize (positive H).
    unfold sign_of.
    clear - positive.
    do 2 destruct Rlt_dec; (reflexivity || nra). }
  intros strings distinct.
  rewrite <- (map_length theta).
  apply (few_patterns r omega H p); try assumption; [nia | apply signs |].
  rewrite map_map, (map_ext _ (fun s => positive_ones r (F s))); [easy|].
  intros s.
  apply same_positive_ones.
  intros t Ht.
  now apply signs.
Qed.

(** Steps 3 and 4. [x q s] is the last token, for mark q and string s. *)
Lemma patterns_after layers :
  (forall F, In F layers -> width F <= W)%nat ->
  forall x : nat -> string -> token,
  (forall q i, cleared H q (fun s => x q s i)) ->
  values_at_most
    (fun s => positive_ones n
       (fun q => stack d layers (x q s) (d - 1)%nat - 1 / 2))
    (((4 * INR (n * W)) ^ omega) ^ S (length layers)).
Proof.
  destruct (string_fits L HL) as [Hn _].
  induction layers as [|F layers IH]; intros narrow x affine.
  { eapply values_weaken.
    - apply cleared_patterns; [exact Hn|].
      intros q.
      exists q.
      apply cleared_plus; [apply affine | apply cleared_constant].
    - rewrite pow_1.
      apply pow_incr.
      pose proof (pos_INR n).
      assert (INR n <= INR (n * W)) by (apply le_INR; nia).
      lra. }
  set (input q s r := dot d (W1 F r) (x q s) + b1 F r).
  assert (input_affine : forall q r, cleared H q (fun s => input q s r)).
  { intros q r.
    apply cleared_plus; [|apply cleared_constant].
    apply cleared_Sum.
    intros i _.
    apply cleared_times, affine. }
  (* Group the strings by the neurons that they switch on, for each mark. *)
  apply (values_by_groups (fun s =>
    positive_ones (n * W) (fun t => input (t / W)%nat s (t mod W)%nat))).
  { apply cleared_patterns; [nia|].
    intros t.
    eexists.
    apply input_affine. }
  { apply (pow_le _ (S (length layers))), pow_le.
    pose proof (pos_INR (n * W)).
    lra. }
  (* Within the group of s0, the layer is one affine map. *)
  intros s0.
  eexists.
  split.
  - apply IH with (x := fun q s i => x q s i + Sum (width F) (fun r =>
      W2 F i r * (bit (sign_of (input q s0 r)) * input q s r)) + b2 F i).
    + auto with datatypes.
    + intros q i.
      apply cleared_plus; [|apply cleared_constant].
      apply cleared_plus; [apply affine|].
      apply cleared_Sum.
      intros r _.
      now do 2 apply cleared_times.
  - intros s same.
    rewrite same_positive_ones in same.
    apply same_positive_ones.
    intros q Hq.
    rewrite stack_cons.
    do 3 f_equal.
    extensionality i.
    unfold feed_forward.
    do 2 f_equal.
    apply Sum_ext.
    intros r Hr.
    f_equal.
    fold (input q s r).
    pose proof (narrow F (in_eq _ _)).
    specialize (same (q * W + r)%nat ltac:(nia)).
    rewrite <- (Nat.mod_unique _ _ q r), <- (Nat.div_unique _ _ q r) in same
      by lia.
    rewrite <- same.
    unfold sign_of.
    destruct Rlt_dec; cbn [bit]; [rewrite relu_on | rewrite relu_off]; lra.
Qed.

Lemma receiving_cleared q i :
  cleared H q (fun s => receiving d L H m net (received d L net q s) i).
Proof.
  apply cleared_plus; [apply cleared_constant|].
  apply cleared_Sum.
  intros h Hh.
  apply cleared_Sum.
  intros a Ha.
  now apply cleared_times, cleared_average.
Qed.
End Network.

(** Twin of book-one-layer-any-weights. *)
Theorem no_weights_are_enough (d L H m W : nat) (net : OneLayer) :
  warren ->
  (3 <= L)%nat -> (1 <= W)%nat -> has_heads H m net ->
  (forall F, In F (layers_after net) -> width F <= W)%nat ->
  let n := string_length L in
  let D := length (layers_after net) in
  (forall q s, (q < n)%nat ->
     1 / 2 < last_output d L (as_transformer net) (split_input L q s) <->
     s q = true) ->
  INR n <= INR (H * (m + 1)) * INR (D + 1) * log2 (4 * INR n * INR W).
Proof.
  intros cited HL HW Hheads narrow n D right.
  assert (1 <= H /\ 1 <= m)%nat as [HH Hm].
  { (* Without a head, the output would not depend on the string. *)
    enough (~ (H = 0 \/ m = 0))%nat by lia.
    intros none.
    destruct (string_fits L HL) as [Hn _].
    enough (false = true) by easy.
    apply (right O (fun _ => false) Hn).
    pose proof (proj2 (right O (fun _ => true) Hn) eq_refl) as large.
    rewrite (output_by_averages d L H m) in * by assumption.
    now destruct none as [-> | ->]. }
  rewrite <- mult_INR, Rmult_assoc, <- mult_INR.
  apply count_in_bits.
  { pose proof (string_fits L HL).
    assert (0 < INR (n * W)); [|lra].
    apply lt_0_INR.
    unfold n.
    nia. }
  (* Which of the n outputs exceed 1/2 is the string itself. *)
  set (pattern s := positive_ones n (fun q =>
    readout d L H m net (received d L net q s) - 1 / 2)).
  destruct (many_keys n pattern) as (strings & count & distinct).
  { assert (reads : forall q s, (q < n)%nat ->
      sign_of (readout d L H m net (received d L net q s) - 1 / 2) = s q).
    { intros q s Hq.
      rewrite <- output_by_averages by assumption.
      destruct (right q s Hq) as [only_if whenever].
      unfold sign_of.
      destruct Rlt_dec; [symmetry; apply only_if; lra|].
      destruct (s q); [specialize (whenever eq_refl); lra | reflexivity]. }
    intros s s' q Hq same.
    rewrite <- !reads by exact Hq.
    now apply (proj1 (same_positive_ones _ _ _) same). }
  change 2 with (INR 2) at 1.
  rewrite <- pow_INR, <- count, pow_mult, (Nat.add_1_r D).
  apply (patterns_after d L H m W net) with (layers := layers_after net)
    (x := fun q s => receiving d L H m net (received d L net q s)); auto.
  intros q i.
  now apply (receiving_cleared d L H m W).
Qed.

(** Example for book-one-layer-any-weights. On three tokens the string is one
    bit, and three times the mean of the bits returns it. *)
Example one_bit_in_three_tokens : warren ->
  let net := mean_of_bits 3 in
  has_heads 1 1 net /\
  (forall s,
     last_output 2 3 (as_transformer net) (split_input 3 0 s) = bit (s O)) /\
  INR 1 <= INR (1 * (1 + 1)) * INR (0 + 1) * log2 (4 * INR 1 * INR 1).
Proof.
  intros cited net.
  assert (returns : forall s,
    last_output 2 3 (as_transformer net) (split_input 3 0 s) = bit (s O)).
  { intros s.
    cbv -[bit IZR Rplus Rmult Rinv Ropp Rdiv exp].
    cbn [bit].
    rewrite !Rmult_0_l, !Rplus_0_l, !Rmult_0_l, !Rplus_0_l, exp_0.
    field. }
  split; [apply mean_of_bits_heads|].
  split; [exact returns|].
  apply (no_weights_are_enough 2 3 1 1 1 net cited); auto;
    [apply mean_of_bits_heads | easy |].
  intros [|q] s Hq; [|cbn in Hq; lia].
  rewrite returns.
  destruct (s O); cbn [bit]; split; (easy || lra).
Qed.
